"""The edges of a GraphML file, as a table for `read_edges`."""

from xml.etree.ElementTree import ParseError

import pandas as pd

from regulode.errors import InputError


def graphml_table(text: str, path: str) -> pd.DataFrame:
    """``regulator``, ``target`` and the edges' attributes. An undirected edge goes both ways."""
    import networkx as nx

    try:
        graph = nx.parse_graphml(text).to_directed(as_view=True)
    except (ParseError, nx.NetworkXError, ValueError, KeyError) as error:
        raise InputError(
            f"{path} is not whole and valid GraphML ({error}). Export it again."
        ) from error
    # Cytoscape and igraph number their nodes. Tables lose one leading apostrophe, so it is doubled.
    names = {node: str(name or node) for node, name in graph.nodes(data="name")}
    names = {node: "'" * name.startswith("'") + name for node, name in names.items()}
    edges = list(graph.edges(data=True))
    ends = [(names[regulator], names[target]) for regulator, target, _ in edges]
    attributes = pd.DataFrame([values for *_, values in edges])
    if "sign" in attributes:
        attributes = attributes.drop(columns="interaction", errors="ignore")
    return pd.concat([pd.DataFrame(ends, columns=["regulator", "target"]), attributes], axis=1)
