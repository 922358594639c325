"""Which package on PyPI serves an import. No other name is guessed at, since anyone can publish under it."""

from imagegen.read.projects.markers import canonical

_SAME_NAME = """
    accelerate addict aiofiles aiohttp aiortc albumentations altair anndata anthropic ase astropy
    audiomentations audioread av basicsr bert_score bitsandbytes blobfile boto3 braceexpand cachetools
    captum catboost causal_conv1d chardet chex chromadb clearml click cloudpickle colorama coloredlogs
    colorlog comet_ml configargparse controlnet_aux ctranslate2 cvxpy Cython dacite dask datasets dearpygui
    decord deepspeed diffusers dill distrax dlib dm_control dominate e3nn easydict easyocr editdistance
    efficientnet_pytorch einops einx ema_pytorch emoji equinox evaluate facenet_pytorch facexlib fairscale
    fastai fastapi faster_whisper filelock filterpy fire flash_attn flask flask_cors flax fsspec ftfy fvcore
    gdown gensim geopandas gfpgan glfw gpustat GPUtil gpytorch gradio graphviz gsplat gym gymnasium h5py
    hdbscan httpx huggingface_hub humanize icecream imageio imageio_ffmpeg imagesize imgaug imutils inflect
    insightface iopath ipdb ipywidgets jaxtyping jieba jinja2 jiwer joblib jsonlines jsonschema keras kornia
    langchain langchain_community langchain_core langdetect Levenshtein librosa lightgbm lightning lmdb
    loguru loralib lpips lxml mamba_ssm markdown matplotlib mediapipe mediapy medpy ml_collections mlflow
    mmcv mmdet mmengine mne monai more_itertools moviepy mpi4py msgpack mujoco munch natsort netCDF4
    networkx nibabel ninja nltk num2words numba numexpr numpy ogb omegaconf onnx onnxsim open3d openai
    openpyxl opt_einsum optax optimum optuna orjson packaging pandas pdf2image peft pesq phonemizer piq
    platformdirs plotly plyfile polars prefetch_generator pretrainedmodels pretty_midi prettytable psutil
    ptflops pyarrow pyaudio pycocoevalcap pycocotools pydantic pydantic_settings pydicom pydub pygame pyglet
    pyiqa pyloudnorm pymeshlab pymongo pynvml pypdf pypinyin pyquaternion pyrallis pyrender pystoi
    pytesseract pytorch_fid pytorch_lightning pytorch_metric_learning pytorch_msssim pytorch_wavelets pytz
    pyvista pyworld qwen_vl_utils rapidfuzz rasterio ray rdkit realesrgan redis regex rembg requests resampy
    rich roma rotary_embedding_torch rouge_score sacrebleu sacred safetensors scanpy scipy seaborn
    segmentation_models_pytorch sentence_transformers sentencepiece seqeval setproctitle shap shapely
    shortuuid SimpleITK simplejson six smplx sounddevice soundfile soxr spacy speechbrain sqlalchemy
    sse_starlette stable_baselines3 starlette statsmodels streamlit submitit supervision swanlab sympy
    tabulate tenacity tensorboard tensorboardX tensordict tensorflow_datasets tensorflow_hub
    tensorflow_probability termcolor terminaltables thop tifffile tiktoken timm tokenizers toml tomli toolz
    torch torch_cluster torch_ema torch_fidelity torch_geometric torch_optimizer torch_scatter torch_sparse
    torch_spline_conv torchaudio torchdiffeq torchinfo torchio torchmetrics torchsde torchsummary torchtext
    torchvision torchviz tornado tqdm transformers transforms3d trimesh triton trl typeguard typer
    typing_extensions tyro ujson ultralytics unidecode unsloth urllib3 uvicorn vector_quantize_pytorch
    visdom viser vllm wandb webdataset websockets werkzeug wget x_transformers xarray xatlas xformers
    xgboost xlrd xmltodict yacs yapf yt_dlp zarr
"""
PACKAGES = {name: canonical(name) for name in _SAME_NAME.split()} | {
    "Bio": "biopython",
    "IPython": "ipython",
    "OpenGL": "pyopengl",
    "PIL": "pillow",
    "absl": "absl-py",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cleanfid": "clean-fid",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "faiss": "faiss-cpu",
    "ffmpeg": "ffmpeg-python",
    "fitz": "pymupdf",
    "git": "gitpython",
    "google.protobuf": "protobuf",
    "grpc": "grpcio",
    "haiku": "dm-haiku",
    "hydra": "hydra-core",
    "imblearn": "imbalanced-learn",
    "mcubes": "pymcubes",
    "mmseg": "mmsegmentation",
    "mpl_toolkits": "matplotlib",
    "onnxruntime": "onnxruntime-gpu",
    "open_clip": "open-clip-torch",
    "orbax": "orbax-checkpoint",
    "ot": "pot",
    "pkg_resources": "setuptools",
    "pylab": "matplotlib",
    "pyro": "pyro-ppl",
    "pywt": "pywavelets",
    "ruamel": "ruamel-yaml",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "skvideo": "scikit-video",
    # torch leaves this one for its user to install.
    "torch.utils.tensorboard": "tensorboard",
    "tree": "dm-tree",
    "umap": "umap-learn",
    "whisper": "openai-whisper",
    "yaml": "pyyaml",
    "zmq": "pyzmq",
}
# These have several packages or extras, so the catalog chooses.
FRAMEWORKS = {"torch": "pytorch", "tensorflow": "tensorflow", "jax": "jax", "cupy": "cupy"}
_IN_CONDA = {
    "faiss-gpu": "faiss-cpu",
    "matplotlib-base": "matplotlib",
    "opencv": "opencv-python-headless",
    "py-opencv": "opencv-python-headless",
    "pyg": "torch-geometric",
    "pytorch": "torch",
    "pytorch-cluster": "torch-cluster",
    "pytorch-scatter": "torch-scatter",
    "pytorch-sparse": "torch-sparse",
    "tensorflow": "tensorflow",
    "tensorflow-gpu": "tensorflow",
}
# Other packages that serve the same import.
_ALSO_FROM = {
    "dlib": ("dlib",),
    "faiss-cpu": ("faiss",),
    "mmcv": ("mmcv",),
    "onnxruntime-gpu": ("onnxruntime",),
    "opencv-python-headless": ("opencv", "py-opencv"),
    "opencv-python": ("opencv", "py-opencv"),
    "pillow": ("pillow",),
    "pynvml": ("nvidia-ml-py",),
    "omegaconf": ("hydra-core",),
    "rdkit": ("rdkit",),
    "thop": ("ultralytics",),
}


def package_for_conda_name(name: str) -> str | None:
    name = canonical(name)
    return _IN_CONDA.get(name) or (name if name in PACKAGES.values() else None)


def is_served(package: str, listed_names: set[str]) -> bool:
    others = _ALSO_FROM.get(package, ())
    return package in listed_names or any(name.startswith(others) for name in listed_names)


def may_serve(package: str, module: str) -> bool:
    """Whether a package or a repository looks as if it gave that import: tiny-cuda-nn and tinycudann."""
    if PACKAGES.get(module) == package:
        return True
    squeezed, wanted = package.replace("-", ""), module.lower().replace("_", "")
    words = package.split("-")
    is_one_word = module not in PACKAGES and wanted in (words[0], words[-1])
    return squeezed in (wanted, f"py{wanted}") or is_one_word
