"""What a program needs beyond its imports: optional packages, programs, its Python and its own files."""

import pytest

APT = "RUN apt-get update && apt-get install -y"
MODEL = "from transformers import AutoModel\n"
ON_A_GPU = "AutoModel.from_pretrained('a', device_map='auto')"
PIPELINE = "from diffusers import DiffusionPipeline\npipe = DiffusionPipeline.from_pretrained('a')\n"
PROCESSOR = "from transformers import AutoProcessor\nAutoProcessor.from_pretrained"
XFORMERS = "pipe.enable_xformers_memory_efficient_attention()"
UPLOAD = "from fastapi import File\ndef upload(data=File()): ...\n"
WHISPER = "import whisper\nmodel = whisper.load_model('base')\n"
EXPORT = "import torch\ntorch.onnx.export(model, inputs, 'a.onnx'{})"
DIARIZE = "from pyannote.audio import Pipeline\n"
PYANNOTE = "torchaudio==2.8.0 pyannote.audio==3.4.0 'huggingface-hub<1' matplotlib"
SPEAK = "from TTS.api import TTS\n"
OLD_YOLO = "ultralytics==8.2.50 opencv-contrib-python-headless"


@pytest.fixture
def faults(imagegen, project):
    def check(packages, program, steps="", python="3.11", copied=".", start='"python", "app.py"'):
        dockerfile = (
            f"FROM python:{python}-slim\n{steps}\nRUN pip install torch==2.8.0 {packages}\n"
            f"WORKDIR /app\nCOPY {copied} .\nCMD [{start}]\n"
        )
        if "torch==" in packages:
            dockerfile = dockerfile.replace("torch==2.8.0", "")
        project(files={"Dockerfile": dockerfile, "app.py": program, "helpers.py": ""})
        document = imagegen("check", "Dockerfile", "--gpu", "A100", "--driver", "580", "--json").json
        return [each["message"] for each in document["findings"] if each["severity"] != "info"]

    return check


def says_only(words, messages):
    return [words in each for each in messages] == [True] * bool(words)


@pytest.mark.parametrize(
    ("packages", "program", "words"),
    [
        ("transformers", MODEL + ON_A_GPU, "needs accelerate"),
        ("transformers accelerate", MODEL + ON_A_GPU, ""),
        ("transformers peft", MODEL + ON_A_GPU, ""),
        ("transformers a-package-of-ours", MODEL + ON_A_GPU, ""),
        ("transformers", f"{MODEL}AutoModel.from_pretrained('a', device_map=None)", ""),
        ("transformers", f"{MODEL}AutoModel.from_pretrained('a', device_map='auto' if big else None)", ""),
        ("transformers", f"{MODEL}if device == 'cuda':\n  {ON_A_GPU}", "needs accelerate"),
        ("transformers", f"{MODEL}if big:\n  {ON_A_GPU}", ""),
        ("transformers", f"{MODEL}try:\n  {ON_A_GPU}\nexcept Exception:\n  raise", "needs accelerate"),
        ("transformers", f"{MODEL}try:\n  {ON_A_GPU}\nexcept Exception:\n  pass", ""),
        ("diffusers", PIPELINE + XFORMERS, "needs xformers"),
        ("diffusers", f"{PIPELINE}def use_xformers():\n  {XFORMERS}", ""),
        ("diffusers", f"{PIPELINE}pipe.load_lora_weights('b')", "needs peft"),
        ("diffusers==0.26.3 huggingface-hub==0.25.2", f"{PIPELINE}pipe.load_lora_weights('b')", ""),
        ("fastapi", UPLOAD, "needs python-multipart"),
        ("'fastapi[standard]'", UPLOAD, ""),
        ("torch==2.9.1", EXPORT.format(""), "needs onnxscript"),
        ("torch==2.9.1", EXPORT.format(", dynamo=False"), ""),
        ("", EXPORT.format(""), ""),
        ("", "import torch\ntorch.compile(model)", "needs gcc"),
        ("", "import torch\ntorch.compile(model, backend='eager')", ""),
        ("openai-whisper", f"{WHISPER}model.transcribe(audio_path)", "needs ffmpeg"),
        ("openai-whisper", f"{WHISPER}model.transcribe(samples)", ""),
        ("openai-whisper static-ffmpeg", f"{WHISPER}model.transcribe('a.mp3')", ""),
        ("torch==2.10.0 torchaudio==2.10.0 'coqui-tts[codec]'", SPEAK, "needs six"),
        ("torch==2.10.0 torchaudio==2.10.0 coqui-tts==0.28.0", SPEAK, "needs torchcodec and six"),
        ("torch==2.10.0 torchaudio==2.10.0 coqui-tts==0.28.0 torchcodec==0.10.0 six", SPEAK, ""),
        ("torchaudio==2.8.0 coqui-tts", SPEAK, "needs six"),
        ("coqui-tts==0.28.0 six", SPEAK, "needs torchaudio"),
        ("coqui-tts==0.28.0", "import torch", ""),
        (PYANNOTE, DIARIZE, "Weights only load failed"),
        (f"{PYANNOTE} 'lightning<2.6'", DIARIZE, ""),
        (PYANNOTE, f"{DIARIZE}load = partial(torch.load, weights_only=False)", ""),
        ("torchaudio==2.8.0 pyannote.audio", DIARIZE, "torchcodec"),
        ("torchaudio==2.8.0 pyannote.audio torchcodec==0.7.0", DIARIZE, ""),
        ("torchaudio==2.8.0 pyannote.audio", DIARIZE + "pipeline({'waveform': samples})", ""),
        (OLD_YOLO, "from ultralytics import YOLO\nYOLO('a.pt')", "Weights only load failed"),
        (f"{OLD_YOLO} torch==2.5.1", "from ultralytics import YOLO\nYOLO('a.pt')", ""),
    ],
)
def test_a_call_that_needs_more_than_its_library(faults, packages, program, words):
    assert says_only(words, faults(packages, program))


@pytest.mark.parametrize(
    ("packages", "program", "steps"),
    [
        ("openai-whisper", f"{WHISPER}model.transcribe('a.mp3')", f"{APT} ffmpeg"),
        ("", "import torch\ntorch.compile(model)", f"{APT} build-essential"),
        (PYANNOTE, DIARIZE, "ENV TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1"),
    ],
)
def test_a_step_meets_the_need(faults, packages, program, steps):
    assert (len(faults(packages, program)), faults(packages, program, steps)) == (1, [])


@pytest.mark.parametrize(
    ("python", "program", "words"),
    [
        ("3.10", "import tomllib", "came with Python 3.11"),
        ("3.11", "import tomllib", ""),
        ("3.10", "from datetime import UTC", "came with Python 3.11"),
        ("3.10", "try:\n  import tomllib\nexcept ImportError:\n  pass", ""),
        ("3.12", "import imp", "gone since Python 3.12"),
        ("3.11", "from collections import Iterable", "gone since Python 3.10"),
        ("3.11", "from collections.abc import Iterable", ""),
        ("3.9", "import os\nclass A:\n  def f(self, a: int | None): ...", "cannot evaluate"),
        ("3.9", "from __future__ import annotations\ndef f(a: int | None): ...", ""),
        ("3.9", "import os\ndef f(a: list[int]):\n  b: int | None = 1", ""),
    ],
)
def test_code_for_another_python(faults, python, program, words):
    assert says_only(words, faults("", program, python=python))


@pytest.mark.parametrize(("copied", "words"), [("app.py", "the project's helpers"), ("*.py", "")])
def test_a_module_that_is_left_behind(faults, copied, words):
    assert says_only(words, faults("", "import torch\nimport helpers", copied=copied))


@pytest.mark.parametrize(("packages", "words"), [("fastapi", "needs uvicorn"), ("fastapi uvicorn", "")])
def test_the_server_that_starts_it(faults, packages, words):
    assert says_only(words, faults(packages, "import fastapi", start='"uvicorn", "app:app"'))


CLIP = (
    "from transformers import CLIPModel\nmodel = CLIPModel()\nfeatures = model.get_image_features(pixels)\n"
)
CHAT = (
    "import transformers\nids = tokenizer.apply_chat_template(talk, return_tensors='pt')\nmodel.generate({})"
)
TASK = "from transformers import pipeline\npipeline({})"
PAGE = "import fastapi\ntemplates.TemplateResponse({})"
FACES = "import cv2\ncv2.CascadeClassifier('a')"


@pytest.mark.parametrize(
    ("packages", "program", "words"),
    [
        ("transformers", TASK.format("'summarization'"), "task of pipeline() is gone since transformers 5.0"),
        ("transformers", TASK.format("task='question-answering'"), "gone since transformers 5.3"),
        ("transformers==5.2.0", TASK.format("task='question-answering'"), ""),
        ("transformers", TASK.format("'text-generation'"), ""),
        ("transformers", "import transformers\ntokenizer.encode_plus('a')", "method of a tokenizer"),
        ("transformers==4.57.6", "import transformers\ntokenizer.encode_plus('a')", ""),
        ("transformers", CLIP, "The plain tensor"),
        ("transformers", f"{CLIP}features.pooler_output", ""),
        ("transformers", CHAT.format("ids"), "The plain tensor"),
        ("transformers", CHAT.format("**ids"), ""),
        ("fastapi", PAGE.format("'a.html', {}"), "gone since starlette 1.0"),
        ("fastapi", PAGE.format("request, 'a.html'"), ""),
        ("fastapi==0.115.0", PAGE.format("'a.html', {}"), ""),
        ("opencv-python-headless", FACES, "gone since opencv-python-headless 5"),
        ("'opencv-python-headless<5'", FACES, ""),
        ("opencv-contrib-python-headless", FACES, ""),
    ],
)
def test_a_use_that_a_later_release_has_changed(faults, packages, program, words):
    assert says_only(words, faults(packages, program))


def test_a_release_that_is_not_on_record_is_not_taken_for_the_newest(imagegen, project):
    base = "FROM runpod/pytorch:2.8.0-py3.11-cuda12.8.1-cudnn-devel-ubuntu22.04"
    program = "import torchaudio\ntorchaudio.save('a.wav', samples, 16000)"
    project(files={"Dockerfile": f"{base}\nCOPY . .\nCMD python app.py", "app.py": program})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == "ok"


@pytest.mark.parametrize("name", ["Dockerfile", "DockerFile", "dockerfile.gpu"])
def test_xgboost_does_not_stand_in_for_the_torch_that_a_project_imports(imagegen, project, name):
    project(files={name: "FROM python:3.11\nRUN pip install xgboost", "model.py": "import torch"})
    findings = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["findings"]
    assert any("imports torch" in each["message"] and each["severity"] == "unknown" for each in findings)


@pytest.mark.parametrize(("wanted", "verdict"), [("mcp", "risky"), ("mcp<2", "ok")])
def test_a_command_that_the_project_installs_is_one_of_its_programs(imagegen, project, wanted, verdict):
    pyproject = (
        f'[project]\nname = "a"\ndependencies = ["torch==2.8.0", "{wanted}"]\n'
        '[project.scripts]\na = "a.tools:main"\n'
    )
    project(files={"pyproject.toml": pyproject, "src/a/tools.py": "from mcp.server.fastmcp import FastMCP"})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("packages", "program", "start", "words"),
    [
        ("", "import requests", '"bash"', "imports requests"),
        ("", "import requests", '"/usr/sbin/sshd", "-D"', "imports requests"),
        ("requests", "import requests", '"bash"', ""),
        ("", "import requests", '"python", "helpers.py"', ""),
        ("opencv-python", "def read():\n  import cv2", '"python", "app.py"', "OpenCV needs"),
        ("ultralytics", "", '"dvc", "repro"', "OpenCV needs"),
        ("opencv-python", "import torch", '"python", "app.py"', ""),
    ],
)
def test_a_program_that_the_start_command_does_not_load(faults, packages, program, start, words):
    assert says_only(words, faults(packages, program, start=start))


def test_a_program_that_was_not_copied_is_not_judged(faults):
    assert faults("", "import requests", copied="helpers.py", start='"bash"') == []


TRAINER = "from transformers import TrainingArguments\n"
OPTIONS = "options = {'output_dir': 'a', 'warmup_ratio': 0.1}\n"
SPREAD = "TrainingArguments(**options)\n"


@pytest.mark.parametrize(
    ("program", "is_reported"),
    [
        (OPTIONS + SPREAD, True),
        (f"options = dict(warmup_ratio=0.1)\n{SPREAD}", True),
        (f"def make():\n  {OPTIONS}  return options\nTrainingArguments(**make())", True),
        (f"def train():\n  {OPTIONS}  {SPREAD}", True),
        (f"def other():\n  {OPTIONS}def train(options):\n  {SPREAD}", False),
        (f"{OPTIONS}options.pop('warmup_ratio')\n{SPREAD}", False),
        (f"{OPTIONS}options = supported(options)\n{SPREAD}", False),
        (f"{OPTIONS}adapt(options)\n{SPREAD}", False),
        (f"{OPTIONS}try:\n  {SPREAD}except TypeError:\n  pass", False),
        ("def make():\n  return make()\nTrainingArguments(**make())", False),
    ],
)
def test_a_dropped_keyword_in_a_dictionary(faults, program, is_reported):
    assert says_only("warmup_ratio" * is_reported, faults("transformers accelerate", TRAINER + program))


def in_main(*lines):
    body = "".join(f"  {line}\n" for line in lines)
    return f"import sys\ndef main():\n{body}if __name__ == '__main__':\n  sys.exit(main())\n"


@pytest.mark.parametrize(
    ("program", "is_reported"),
    [
        (in_main("import requests"), True),
        (in_main("if not ready():", "  return False", "import requests"), True),
        (in_main("try:", "  import requests", "except ImportError:", "  sys.exit('Install it')"), True),
        (in_main("main()", "import requests"), True),
        (in_main("if not args.upload:", "  return", "import requests"), False),
        (in_main("if args.upload:", "  import requests"), False),
        (in_main("try:", "  import requests", "except ImportError:", "  pass"), False),
        (in_main("try:", "  import requests", "except Exception:", "  return False"), False),
        ("def upload():\n  import requests\nupload() if asked else None", False),
        ("def upload():\n  import requests", False),
    ],
)
def test_an_import_on_the_way_through_main(faults, program, is_reported):
    assert says_only("imports requests" * is_reported, faults("", program))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("tochcodec", "slip for torchcodec"),
        ("tranformers", "slip for transformers"),
        ("bitsandbtyes", "slip for bitsandbytes"),
        ("accellerate", "slip for accelerate"),
        ("tokenizer", ""),
        ("torchsummary", ""),
        ("a-package-of-ours", ""),
    ],
)
def test_a_misspelt_package(faults, name, words):
    assert says_only(words, faults(name, ""))


@pytest.mark.parametrize(
    ("program", "start", "is_reported"),
    [
        ("from shop.models import Item", "", True),
        ("from shop.views.models import Item", "", False),
        ("from shop.views import show", "", False),
        ("from shop import models", "", False),
        ("from shop.order_pb2 import Order", "", False),
        ("from shop.fast import add", "", False),
        ("import shop\nitem = shop.models.Item()", "from . import views as models", False),
    ],
)
def test_a_module_of_the_project_that_is_not_there(imagegen, project, program, start, is_reported):
    files = {"shop/__init__.py": start, "shop/views.py": "", "shop/fast.pyx": ""}
    project(files={"requirements.txt": "torch==2.8.0", "main.py": program, **files})
    findings = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["findings"]
    assert ["project's shop.models" in each["message"] for each in findings] == [True] * is_reported


@pytest.mark.parametrize("key", ["device_requests", "resources"])
def test_a_request_for_a_gpu_under_a_key_that_compose_lacks(imagegen, project, key):
    project(
        files={
            "compose.yaml": f"services:\n  a:\n    image: nvidia/cuda:12.4.1-base-ubuntu22.04\n    {key}: []"
        }
    )
    document = imagegen("check", "compose.yaml", "--gpu", "A100", "--driver", "580", "--json").json
    assert document["verdict"] == "risky"
    assert any(f"no key `{key}`" in each["message"] for each in document["findings"])


@pytest.mark.parametrize(("more", "words"), [("addict", "needs matplotlib"), ("addict matplotlib", "")])
def test_a_models_own_code_needs_packages(faults, more, words):
    program = f"{MODEL}AutoModel.from_pretrained('deepseek-ai/DeepSeek-OCR', trust_remote_code=True)"
    steps = "COPY app.py /app/ocr-server.py"
    start = '"uvicorn", "ocr-server:app"'
    assert says_only(words, faults(f"transformers==4.46.3 uvicorn {more}", program, steps, start=start))


@pytest.mark.parametrize("start", ["-A app worker", "--app=app.celery worker", "-A helpers:queue worker"])
def test_a_celery_worker_is_followed(faults, start):
    words = ", ".join(f'"{word}"' for word in ["celery", *start.split()])
    found = faults("celery", "import requests", "COPY app.py /app/tasks.py", start=words)
    assert says_only("imports requests", found)


def test_a_long_chain_of_calls_gives_no_traceback(faults):
    chain = "".join(f"def step{number}():\n  step{number + 1}()\n" for number in range(3000))
    assert faults("", f"{chain}step0()") == []


def test_a_package_whose_first_file_is_too_large_to_read_is_no_error(imagegen, project):
    files = {"main.py": "from shop.models import Item", "shop/__init__.py": "# a table\n" * 200_000}
    project(files={"requirements.txt": "torch==2.8.0", **files})
    assert imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["verdict"] == "ok"


BOOST = "import lightgbm\nlightgbm.LGBMClassifier(device={!r})"
GPU_MAT = "import cv2\nframe = cv2.cuda_GpuMat()\n"


@pytest.mark.parametrize(
    ("packages", "program", "words"),
    [
        ("lightgbm", BOOST.format("cuda"), "CUDA Tree Learner"),
        ("lightgbm", BOOST.format("cpu"), ""),
        ("lightgbm --no-binary lightgbm -C cmake.define.USE_CUDA=ON", BOOST.format("cuda"), ""),
        ("opencv-python-headless", GPU_MAT, "compiled without CUDA"),
        ("opencv-python-headless", f"{GPU_MAT}print(cv2.cuda.getCudaEnabledDeviceCount())", ""),
    ],
)
def test_a_call_for_cuda_in_a_wheel_without_it(faults, packages, program, words):
    assert says_only(words, faults(packages, program, f"{APT} libgomp1"))


@pytest.mark.parametrize(
    ("last_line", "is_judged"),
    [("exec /usr/sbin/sshd -D", True), ("sleep infinity", True), ("./server", False)],
)
def test_a_start_script_that_only_waits_makes_an_image_to_work_in(imagegen, project, last_line, is_judged):
    dockerfile = 'FROM python:3.12\nRUN pip install torch==2.7.1\nCOPY . .\nCMD ["bash", "start.sh"]'
    script = f"mkdir -p keys\n{last_line}\n"
    project(files={"Dockerfile": dockerfile, "start.sh": script, "train.py": "import pandas"})
    findings = imagegen("check", ".", "--gpu", "A100", "--driver", "580", "--json").json["findings"]
    assert ("imports pandas" in str(findings)) == is_judged


@pytest.mark.parametrize(("packages", "words"), [("", "imports runpod"), ("runpod", "")])
def test_a_workers_own_library_must_be_installed(faults, packages, words):
    assert says_only(words, faults(packages, "import runpod"))


@pytest.mark.parametrize(
    ("packages", "program", "words"),
    [
        ("transformers", f"{PROCESSOR}('Qwen/Qwen2.5-VL-3B')", "needs torchvision"),
        ("transformers torchvision", f"{PROCESSOR}('Qwen/Qwen2.5-VL-3B')", ""),
        ("transformers==4.51.3", f"{PROCESSOR}('Qwen/Qwen2.5-VL-3B')", ""),
        ("transformers", f"{PROCESSOR}('ours/speech')", ""),
        ("diffusers", PIPELINE.replace("'a'", "'Qwen/Qwen-Image-Edit'"), "needs torchvision"),
    ],
)
def test_qwens_processors_need_torchvision(faults, packages, program, words):
    assert says_only(words, faults(packages, program))


@pytest.mark.parametrize(("module", "is_gone"), [("whisperx", True), ("whisperx.diarize", False)])
def test_whisperx_moved_its_diarization(faults, module, is_gone):
    found = faults("whisperx", f"from {module} import DiarizationPipeline")
    assert any("gone since whisperx 3.3.4" in each for each in found) == is_gone
