"""A model as SBML Level 3 Version 2: each gene is a species that is produced and degraded."""

import re
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from regulode.io.atomic import FilePath, atomic_write
from regulode.io.writers import NOT_XML
from regulode.model import Model, Stimulus
from regulode.study.times import SECONDS
from regulode.types import Floats

_SBML = "http://www.sbml.org/sbml/level3/version2/core"
_MATHML = "http://www.w3.org/1998/Math/MathML"
_TIME = "http://www.sbml.org/sbml/symbols/time"
_VALID_ID = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def write_sbml(model: Model, path: FilePath) -> None:
    root = _Document(model).root
    indent(root)
    with atomic_write(path) as file:
        file.write(tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n")


class _Document:
    def __init__(self, model: Model) -> None:
        self.kinetics, self.stimuli = model.kinetics, model.shared_stimuli
        self.taken = {gene for gene in model.genes if _VALID_ID.fullmatch(gene)}
        self.species = [g if _VALID_ID.fullmatch(g) else self.new_id(g) for g in model.genes]
        self.root = Element("sbml", xmlns=_SBML, level="3", version="2")
        body = SubElement(self.root, "model", id=self.new_id("regulode_model"))
        body.attrib |= {"substanceUnits": "dimensionless", "extentUnits": "dimensionless"}
        if model.time_unit in SECONDS:
            _set_time_unit(body, SECONDS[model.time_unit])
        cell = self.new_id("cell")
        compartment = {"size": "1", "spatialDimensions": "3", "units": "dimensionless"}
        SubElement(
            SubElement(body, "listOfCompartments"),
            "compartment",
            compartment,
            id=cell,
            constant="true",
        )
        listing = SubElement(body, "listOfSpecies")
        flags = dict.fromkeys(("hasOnlySubstanceUnits", "boundaryCondition", "constant"), "false")
        for species, name, level in zip(self.species, model.genes, model.start, strict=True):
            labels = {"id": species, "name": NOT_XML.sub("\ufffd", name), "compartment": cell}
            SubElement(listing, "species", labels | flags, initialConcentration=repr(float(level)))
        self.parameters = SubElement(body, "listOfParameters")
        self.reactions = SubElement(body, "listOfReactions")
        self.floors = {
            gene: self.parameter("floor", [gene], self.kinetics.floor[gene])
            for gene in np.flatnonzero(self.kinetics.floor).tolist()
        }
        for gene in range(len(model.genes)):
            self.add_production(gene)
            self.add_degradation(gene)

    def new_id(self, text: str) -> str:
        """A valid id close to ``text`` that nothing else has."""
        name = re.sub(r"[^A-Za-z0-9_]", "_", text)
        name = name if _VALID_ID.fullmatch(name) else f"_{name}"
        while name in self.taken:
            name += "_"
        self.taken.add(name)
        return name

    def parameter(self, kind: str, genes: Iterable[int], value: float) -> Element:
        name = self.new_id("_".join([kind, *(self.species[gene] for gene in genes)]))
        SubElement(self.parameters, "parameter", id=name, value=repr(float(value)), constant="true")
        return _leaf("ci", name)

    def add_production(self, gene: int) -> None:
        kinetics = self.kinetics
        rate = self.power_law("alpha", kinetics.alpha[gene], "g", kinetics.g[gene], gene)
        for stimulus in self.stimuli:
            if stimulus.gene == gene:
                rate = _apply("times", rate, self.stimulus(stimulus))
        if np.isfinite(kinetics.ceiling[gene]):
            share = _apply(
                "divide", rate, self.parameter("ceiling", [gene], kinetics.ceiling[gene])
            )
            rate = _apply("divide", rate, _apply("plus", _leaf("cn", "1"), share))
        if kinetics.basal[gene]:
            rate = _apply("plus", self.parameter("basal", [gene], kinetics.basal[gene]), rate)
        rate = _apply("times", self.parameter("factor", [gene], 1.0), rate)
        self.add_reaction("production", "listOfProducts", gene, kinetics.g[gene], rate)

    def stimulus(self, stimulus: Stimulus) -> Element:
        factor = self.parameter("stimulus", [stimulus.gene], stimulus.factor)
        if stimulus.until == np.inf:
            return factor
        now = Element("csymbol", encoding="text", definitionURL=_TIME)
        now.text = "time"
        acting = _apply("lt", now, self.parameter("until", [stimulus.gene], stimulus.until))
        choice = Element("piecewise")
        SubElement(choice, "piece").extend([factor, acting])
        SubElement(choice, "otherwise").append(_leaf("cn", "1"))
        return choice

    def add_degradation(self, gene: int) -> None:
        orders = self.kinetics.h[gene]
        rate = self.power_law("beta", self.kinetics.beta[gene], "h", orders, gene)
        self.add_reaction("degradation", "listOfReactants", gene, orders, rate)

    def power_law(self, rate: str, value: float, order: str, orders: Floats, gene: int) -> Element:
        terms = [self.parameter(rate, [gene], value)]
        for other in np.flatnonzero(orders).tolist():
            # A solver may step just below 0, where a power has no value.
            floored = other in self.floors and (order, other) != ("h", gene)
            lowest = self.floors[other] if floored else _leaf("cn", "0")
            level = _apply("max", _leaf("ci", self.species[other]), lowest)
            terms.append(
                _apply("power", level, self.parameter(order, [gene, other], orders[other]))
            )
        return _apply("times", *terms) if len(terms) > 1 else terms[0]

    def add_reaction(self, kind: str, side: str, gene: int, orders: Floats, rate: Element) -> None:
        name = self.new_id(f"{kind}_{self.species[gene]}")
        reaction = SubElement(self.reactions, "reaction", id=name, reversible="false")
        own = {"species": self.species[gene], "stoichiometry": "1", "constant": "true"}
        SubElement(SubElement(reaction, side), "speciesReference", own)
        _add_modifiers(reaction, [self.species[j] for j in np.flatnonzero(orders) if j != gene])
        SubElement(SubElement(reaction, "kineticLaw"), "math", xmlns=_MATHML).append(rate)


def _add_modifiers(reaction: Element, species: Sequence[str]) -> None:
    if species:
        listing = SubElement(reaction, "listOfModifiers")
        listing.extend(Element("modifierSpeciesReference", species=name) for name in species)


def _set_time_unit(body: Element, seconds: int) -> None:
    definitions = SubElement(body, "listOfUnitDefinitions")
    units = SubElement(SubElement(definitions, "unitDefinition", id="time_unit"), "listOfUnits")
    SubElement(units, "unit", kind="second", exponent="1", scale="0", multiplier=str(seconds))
    body.set("timeUnits", "time_unit")


def _leaf(tag: str, text: str) -> Element:
    leaf = Element(tag)
    leaf.text = text
    return leaf


def _apply(operator: str, *operands: Element) -> Element:
    application = Element("apply")
    application.extend([Element(operator), *operands])
    return application
