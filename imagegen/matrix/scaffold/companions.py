"""Bounds for the packages that an older project leaves open, and whose newest releases would break it.

The limits for torch are those in transformers' and diffusers' own metadata, or tighter. The other rows are
recalled and not measured, which is one reason why each bound is written as a guess.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from imagegen.catalog.timeline import first_series_after
from imagegen.matrix.scaffold.draft import Draft
from imagegen.matrix.scaffold.imports import Code
from imagegen.matrix.scaffold.old_pins import ends_before, starts_from
from imagegen.model.requirement import Requirement
from imagegen.model.versions import parse_release
from imagegen.read.code.modules import FRAMEWORKS


class _Hold(NamedTuple):
    package: str
    below: str
    # Each NAME<RELEASE, or a name alone for all its releases.
    beside: str
    # Otherwise the bound is for a project that asks for the package itself.
    is_brought: bool = False


# A bound counts as a pin for the rows after it.
_HOLDS = (
    _Hold("diffusers", "0.32", "torch<2.3 transformers<4.44"),
    _Hold("diffusers", "0.35", "torch<2.6 transformers<4.52"),
    _Hold("diffusers", "0.37", "transformers<5"),
    _Hold("transformers", "4.47", "torch<2.2 diffusers<0.29 accelerate<0.26"),
    _Hold("transformers", "5", "torch<2.9 diffusers<0.36 peft<0.18 trl<0.26 huggingface-hub<1"),
    _Hold("peft", "0.11", "accelerate<0.32 transformers<4.40"),
    _Hold("peft", "0.14", "transformers<4.47"),
    _Hold("peft", "0.18", "transformers<5"),
    _Hold("accelerate", "1", "transformers<4.45"),
    _Hold("huggingface-hub", "0.26", "diffusers<0.29 sentence-transformers<2.3", True),
    _Hold("huggingface-hub", "1", "diffusers<0.35 gradio<5.49 datasets<4 timm<0.6.12", True),
    # Else a resolver may keep the newest hub, and go back to a transformers from before it had a bound.
    _Hold("huggingface-hub", "1", "transformers<5", True),
    # Its bound on the hub takes a resolver back to such a release.
    _Hold("datasets", "2.15", "tokenizers<0.15"),
    _Hold("trl", "0.26", "transformers<5"),
    _Hold("fsspec", "2023.10", "datasets<2.14.6", True),
    _Hold("pyarrow", "21", "datasets<2.15", True),
    _Hold("pydantic", "2.11", "gradio<5.22", True),
    _Hold("fastapi", "0.113", "gradio<4.43", True),
    _Hold("starlette", "1", "gradio<5", True),
    _Hold("httpx", "0.28", "openai<1.55", True),
    _Hold("werkzeug", "3", "flask<2.2.4", True),
    _Hold("torchmetrics", "0.7", "pytorch-lightning<1.5", True),
    _Hold("mmcv", "2.2", "mmdet mmsegmentation"),
    _Hold("protobuf", "3.21", "tensorboardx<2.5.1 tensorboard<2.9.1 wandb<0.12.17 onnx<1.12", True),
    _Hold("numpy", "1.24", "librosa<0.9 tensorboard<2.6", True),
    _Hold(
        "numpy",
        "2",
        "torch<2.3 opencv-python<4.10 opencv-python-headless<4.10 opencv-contrib-python<4.10 pandas<2.2.2 "
        "scikit-learn<1.4.2 scikit-image<0.23 matplotlib<3.8.4 h5py<3.11 onnxruntime<1.19 "
        "onnxruntime-gpu<1.19 pyarrow<16 scipy<1.7 faiss-cpu<1.8 faiss-gpu wandb<0.17.2 "
        "librosa<0.10.2 spacy<3.8 imgaug gym",
        True,
    ),
    _Hold(
        "setuptools",
        "81",
        "librosa<0.10 pytorch-lightning<2.5 lightning<2.5 torchmetrics<1 wandb<0.16 ctranslate2<4.6 pyworld "
        "webrtcvad face-recognition mmcv mmcv-full",
        True,
    ),
)
# From these releases on, a package refuses what a bound would leave of another. The project's pin wins.
_NEEDS_NEWER = {
    "huggingface-hub": (("transformers", "5"), ("gradio", "6")),
    "numpy": (
        ("opencv-python", "4.12"),
        ("opencv-python-headless", "4.12"),
        ("opencv-contrib-python", "4.12"),
    ),
}
_BRING_ARROW = "pyarrow datasets streamlit mlflow"
_IN_TRAINING_ARGUMENTS = r"(?:TrainingArguments|SFTConfig)\((?s:.){0,1500}?\b"
# What the code may use, and the bound that keeps it.
_REMOVED = (
    (r"(?:from|import) pkg_resources\b", "setuptools", "81"),
    (r"(?:from|import) moviepy\.editor\b", "moviepy", "2"),
    (r"from datasets import .*\bload_metric\b", "datasets", "3"),
    (r"from transformers(?:\.optimization)? import .*\bAdamW\b", "transformers", "4.50"),
    (r"from transformers\.models\..* import .*\b_(?:expand|make_causal)_mask\b", "transformers", "4.35"),
    (_IN_TRAINING_ARGUMENTS + "evaluation_strategy *=", "transformers", "4.46"),
    (_IN_TRAINING_ARGUMENTS + "(?:overwrite_output_dir|warmup_ratio|logging_dir) *=", "transformers", "5"),
    (r"\b(?:Seq2Seq)?Trainer\([^)]{0,600}\btokenizer *=", "transformers", "5"),
    (r"\bAutoModel(?:ForVision2Seq|WithLMHead)\b|\bViTFeatureExtractor\b", "transformers", "5"),
    (r"tokenizer\.(?:as_target_tokenizer|(?:batch_)?encode_plus)\(", "transformers", "5"),
    (r"\bpipeline\(\s*[\"'](?:summarization|translation|text2text|question-answering)", "transformers", "5"),
    (r"from trl import .*\bDataCollatorForCompletionOnlyLM\b", "trl", "0.20"),
    (r"\bload_dataset\([^)]{0,300}\btrust_remote_code *= *True", "datasets", "4"),
    (
        r"from langchain\.(?:chains|document_loaders|llms|prompts|schema|text_splitter|vectorstores)",
        "langchain",
        "1",
    ),
    (r"\bmp\.solutions\.", "mediapipe", "0.10.22"),
    (r"\bopenai\.ChatCompletion\.", "openai", "1"),
    (r"\bnp\.(?:Inf|NaN|float_|infty)\b", "numpy", "2"),
    (r"\.fillna\( *method *=", "pandas", "3"),
    (r"from huggingface_hub import .*\bcached_download\b", "huggingface-hub", "0.26"),
    (r"pytorch_lightning\.utilities\.distributed\b|\.add_argparse_args\(", "pytorch-lightning", "2"),
    (r"from skimage\.measure import .*\bcompare_", "scikit-image", "0.18"),
)
# The last torch for what the code uses, or for a package. The first that matches counts.
_LAST_TORCH_FOR_CODE = (
    (r"(?:from|import) torch\._six\b", "1.13.1"),
    (r"torchvision\.transforms\.functional_tensor\b", "2.1.2"),
    (r"(?:from|import) torchtext\b", "2.3.1"),
    (r"\bReduceLROnPlateau\([^)]{0,300}\bverbose *=", "2.6.0"),
    (r"torchaudio\.(?:load|save|info|backend|set_audio_backend|sox_effects)\b", "2.8.0"),
    (r"\bjit\.(?:script|trace|load)\b", "2.15.0"),
)
_LAST_TORCH_FOR_PACKAGE = (
    ("mmcv-full mmcv<2", "1.13.1"),
    ("basicsr gfpgan realesrgan pytorchvideo mmcv pytorch-lightning<2 transformers<4.34 timm<0.6", "2.1.2"),
    ("fairseq pytorch3d detectron2 torch-scatter torch-sparse torch-cluster transformers<4.47", "2.5.1"),
    ("flash-attn transformers<5", "2.8.0"),
    ("fvcore silero-vad", "2.15.0"),
)


def hold_for_the_code(code: Code, draft: Draft) -> None:
    for pattern, package, below in _REMOVED:
        if code.uses(pattern):
            _hold(package, below, draft, "The code uses what later releases removed.")


def hold_companions(draft: Draft, chosen: Sequence[Requirement] = (), brought: Sequence[str] = ()) -> None:
    """`chosen` are the releases that the search settled on, and `brought` what it saw others bring."""
    for hold in _HOLDS:
        is_there = hold.package in brought or any(each.name == hold.package for each in draft.requirements)
        if (is_there or hold.is_brought) and _has_any(hold.beside, [*draft.requirements, *chosen]):
            _hold(
                hold.package, hold.below, draft, "The bounds keep out releases that break the older packages."
            )
    if _has_any("torch<2", [*draft.requirements, *chosen]) and _has_any("tensorboard", draft.requirements):
        draft.extend("pip", ["six"], "This torch's TensorBoard writer imports six.", is_guess=True)
    if _has_any("numpy<2", draft.requirements) and _has_any(_BRING_ARROW, draft.requirements):
        _hold(
            "pyarrow",
            "26",
            draft,
            "From 26, pyarrow does not load beside NumPy 1, and does not say so to pip.",
        )


def hold_to_its_time(draft: Draft, month: str) -> None:
    """A framework is left to the search, which moves on to a release that the hosts can run."""
    why = f"The bounds keep to the releases of {month}, the time of the project's code or its framework."
    names = dict.fromkeys(each.name for each in draft.requirements if each.name not in FRAMEWORKS)
    for name in (*names, "numpy") if names else ():
        if below := first_series_after(name, month):
            _hold(name, below, draft, why)
    hold_companions(draft)


def last_torch_for_use(code: Code, requirements: list[Requirement]) -> Requirement | None:
    releases = [release for pattern, release in _LAST_TORCH_FOR_CODE if code.uses(pattern)]
    releases += [release for names, release in _LAST_TORCH_FOR_PACKAGE if _has_any(names, requirements)]
    return Requirement("torch", f"=={min(releases, key=parse_release)}") if releases else None


def _has_any(beside: str, requirements: list[Requirement]) -> bool:
    limits = {name: release for name, _, release in (word.partition("<") for word in beside.split())}
    named = (each for each in requirements if each.name in limits)
    return any(not limits[each.name] or ends_before(each, limits[each.name]) for each in named)


def _hold(package: str, below: str, draft: Draft, why: str) -> None:
    own = [each for each in draft.requirements if each.name == package]
    if package in draft.from_addresses or any(
        ends_before(each, below) or starts_from(each, below) for each in own
    ):
        return
    for name, release in _NEEDS_NEWER.get(package, ()):
        if any(each.name == name and starts_from(each, release) for each in draft.requirements):
            return
    looser = [f"{package}{each.versions}" for each in own if re.fullmatch(r"<[0-9.]+", each.versions)]
    draft.drop("pip", [package, *looser])
    draft.extend("pip", [f"{package}<{below}"], why, is_guess=True)
    draft.requirements.append(Requirement(package, f"<{below}"))
