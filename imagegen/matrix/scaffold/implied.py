"""What a package leaves for its user to install, and the code that needs it."""

from imagegen.matrix.scaffold.imports import Code


def _metric(names: str) -> str:
    return rf"evaluate\.load\( *[\"'](?:{names})[\"']"


_SENTENCEPIECE = r"\b(?:M?T5|Llama|Marian|XLMRoberta|XLNet|Albert|MBart\w*|M2M100|DebertaV2)Tokenizer\b"
# The module that is imported, what the code does with it, and the packages that this takes.
_IMPLIED = (
    ("bs4", r"BeautifulSoup\(.*[\"'](?:lxml|xml)[\"']", "lxml"),
    ("diffusers", r"Pipeline\w*\.from_", "transformers accelerate"),
    ("diffusers", r"\.load_lora_weights\(", "peft"),
    ("evaluate", _metric("accuracy|f1|precision|recall|glue"), "scikit-learn"),
    ("evaluate", _metric("wer|cer"), "jiwer"),
    ("evaluate", _metric("rouge"), "rouge-score"),
    ("evaluate", _metric("sacrebleu|chrf"), "sacrebleu"),
    ("evaluate", _metric("seqeval"), "seqeval"),
    ("fastapi", r"\bUploadFile\b|= *Form\(", "python-multipart"),
    ("fastapi", r"\bFastAPI\(", "uvicorn"),
    ("fastapi", r"\bJinja2Templates\(", "jinja2"),
    ("imageio", r"imageio\.\w+\(.*\.mp4", "imageio-ffmpeg"),
    ("pandas", r"\.(?:read|to)_excel\(", "openpyxl"),
    ("pandas", r"\.(?:read|to)_(?:parquet|feather)\(", "pyarrow"),
    ("pandas", r"\.(?:read|to)_hdf\(", "tables"),
    ("pandas", r"\.to_markdown\(", "tabulate"),
    ("pydantic", r"\bEmailStr\b", "email-validator"),
    ("rembg", r"\brembg\b", "onnxruntime-gpu"),
    ("sentence_transformers", r"\btrain_objectives *=|SentenceTransformerTrainer\(", "datasets accelerate"),
    ("stable_baselines3", r"\btensorboard_log *=", "tensorboard"),
    ("stable_baselines3", r"\bprogress_bar *= *True", "rich tqdm"),
    ("tensorflow", r"\bImageDataGenerator\(", "pillow scipy"),
    ("tensorflow", r"\bload_img\(", "pillow"),
    ("tensorflow", r"\bTensorBoard\(", "tensorboard"),
    ("torch", r"\bTensorBoardLogger\(", "tensorboard"),
    ("torch", r"\bWandbLogger\(", "wandb"),
    ("torch", r"\btorch\.onnx\.export\(", "onnx onnxscript"),
    ("torchaudio", r"\btorchaudio\.(?:load|save|info)\(", "soundfile"),
    ("transformers", r"\bdevice_map *=|TrainingArguments\(", "accelerate"),
    ("transformers", r"\bBitsAndBytesConfig\(|\bload_in_[48]bit *= *True|paged_adamw", "bitsandbytes"),
    ("transformers", _SENTENCEPIECE, "sentencepiece protobuf"),
    ("transformers", r"\breport_to *=.*[\"']tensorboard", "tensorboard"),
    ("transformers", r"\breport_to *= *\[?[\"']wandb", "wandb"),
)


def implied_packages(code: Code) -> list[str]:
    names = []
    for module, pattern, packages in _IMPLIED:
        if module in code.imported and code.uses(pattern):
            names += packages.split()
    return list(dict.fromkeys(names))
