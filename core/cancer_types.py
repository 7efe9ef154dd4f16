"""Each cancer type's full name, organ group and colour. Related organs have related hues."""

from typing import NamedTuple


class CancerType(NamedTuple):
    name: str
    organ_group: str
    colour: str


CANCER_TYPES = {
    "GBM": CancerType("Glioblastoma", "Brain", "#6a3d9a"),
    "LGG": CancerType("Lower-grade glioma", "Brain", "#b18ad6"),
    "LUAD": CancerType("Lung adenocarcinoma", "Lung and pleura", "#0072b2"),
    "LUSC": CancerType("Lung squamous carcinoma", "Lung and pleura", "#56b4e9"),
    "MESO": CancerType("Mesothelioma", "Lung and pleura", "#2b4a8b"),
    "HNSC": CancerType("Head and neck squamous carcinoma", "Head and neck", "#7c9cf5"),
    "ESCA": CancerType("Oesophageal carcinoma", "Digestive tract", "#f5c26b"),
    "STAD": CancerType("Stomach adenocarcinoma", "Digestive tract", "#e69f00"),
    "COADREAD": CancerType("Colorectal adenocarcinoma", "Digestive tract", "#a86a00"),
    "LIHC": CancerType("Hepatocellular carcinoma", "Liver, bile duct and pancreas", "#d55e00"),
    "CHOL": CancerType("Cholangiocarcinoma", "Liver, bile duct and pancreas", "#f7a27b"),
    "PAAD": CancerType("Pancreatic adenocarcinoma", "Liver, bile duct and pancreas", "#933a0c"),
    "BRCA": CancerType("Breast carcinoma", "Breast", "#e7298a"),
    "OV": CancerType("Ovarian serous carcinoma", "Female reproductive tract", "#9e2a63"),
    "UCEC": CancerType("Endometrial carcinoma", "Female reproductive tract", "#cc79a7"),
    "UCS": CancerType("Uterine carcinosarcoma", "Female reproductive tract", "#f2b3d3"),
    "CESC": CancerType("Cervical carcinoma", "Female reproductive tract", "#c45bd1"),
    "KIRC": CancerType("Clear-cell kidney carcinoma", "Kidney", "#009e73"),
    "KIRP": CancerType("Papillary kidney carcinoma", "Kidney", "#6fd3ae"),
    "KICH": CancerType("Chromophobe kidney carcinoma", "Kidney", "#0a634b"),
    "BLCA": CancerType("Bladder urothelial carcinoma", "Bladder", "#17becf"),
    "PRAD": CancerType("Prostate adenocarcinoma", "Prostate", "#1b7f8c"),
    "TGCT": CancerType("Testicular germ-cell tumour", "Testis", "#93d5de"),
    "THCA": CancerType("Thyroid carcinoma", "Thyroid", "#d6c51e"),
    "ACC": CancerType("Adrenocortical carcinoma", "Adrenal gland", "#7d8a12"),
    "PCPG": CancerType("Phaeochromocytoma and paraganglioma", "Adrenal gland", "#a9c94a"),
    "SKCM": CancerType("Skin melanoma", "Melanocytes", "#6e4b3a"),
    "UVM": CancerType("Uveal melanoma", "Melanocytes", "#b5917b"),
    "LAML": CancerType("Acute myeloid leukaemia", "Blood and lymph", "#c1121f"),
    "DLBC": CancerType("Diffuse large B-cell lymphoma", "Blood and lymph", "#f4717a"),
    "THYM": CancerType("Thymoma", "Thymus", "#aab0b8"),
    "SARC": CancerType("Soft-tissue sarcoma", "Soft tissue", "#636b76"),
    # Types that TCGA lacks, which only whole genomes can be given.
    "OS": CancerType("Osteosarcoma", "Bone", "#8e8672"),
    "MBL": CancerType("Medulloblastoma", "Brain", "#8856d8"),
    "PAST": CancerType("Pilocytic astrocytoma", "Brain", "#d3bdf0"),
    "CLL": CancerType("Chronic lymphocytic leukaemia", "Blood and lymph", "#e8434f"),
    "MPN": CancerType("Myeloproliferative neoplasm", "Blood and lymph", "#7f1119"),
    "PANET": CancerType("Pancreatic neuroendocrine tumour", "Liver, bile duct and pancreas", "#c47d52"),
}


def full_name(label: str) -> str:
    """'Breast carcinoma (BRCA)' for a TCGA code; any other label as it is."""
    return f"{CANCER_TYPES[label].name} ({label})" if label in CANCER_TYPES else label


def organ_group(label: str) -> str:
    """A TCGA code's organ group; any other label is a group of its own."""
    return CANCER_TYPES[label].organ_group if label in CANCER_TYPES else label
