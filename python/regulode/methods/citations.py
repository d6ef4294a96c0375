"""The papers that the methods ask users to cite."""

PFBNET_PAPER = (
    "Che D, Guo S, Jiang Q, Chen L (2020). PFBNet: a priori-fused boosting method for gene "
    "regulatory network inference. BMC Bioinformatics."
)
IREGARD_PAPER = (
    "Chowdhury AR, Chetty M, Vinh NX (2014). Evaluating influence of microRNA in reconstructing "
    "gene regulatory networks. Cognitive Neurodynamics 8(3):251-259."
)
XGBOOST_PAPER = (
    "Chen T, Guestrin C (2016). XGBoost: a scalable tree boosting system. Proceedings of the 22nd "
    "ACM SIGKDD Conference on Knowledge Discovery and Data Mining."
)
