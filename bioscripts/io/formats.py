"""The names of the input and output formats. Their code is elsewhere, so that naming them imports nothing."""

__all__ = ["INPUT_ALIASES", "INPUT_FORMATS", "OUTPUT_ALIASES", "OUTPUT_FORMATS"]

INPUT_FORMATS = ("fasta", "pssm", "a3m", "a2m", "afa", "stockholm", "clustal", "hhm", "mtx")
INPUT_ALIASES = {"aln": "afa", "aligned-fasta": "afa", "sto": "stockholm"}
OUTPUT_FORMATS = ("tsv", "ss2", "horiz", "netsurfp", "jalview", "gff3", "a3m", "json", "png", "html", "view")
OUTPUT_ALIASES = {"csv": "netsurfp", "gff": "gff3"}
