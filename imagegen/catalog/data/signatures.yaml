# What `imagegen explain` looks for. A log is matched in lower case, with each run of white space as
# one space. Start a pattern with plain text: that is what makes the search fast.
#
# weight             how surely the words point to the first cause; later causes count 10 less each
# if_target          `retired` or `current`: whether the newest toolkit has dropped the rejected target
# only_if_confirmed  offered only when the rules find it too
#
# Named groups are facts: sm, gpu, driver, driver_cuda, cuda, target, image, torch, variant,
# wheel_cuda, uses_torch, and needs_FEATURE.
facts:
  - 'cuda capability sm_(?P<sm>\d{2,3}) is not'
  - 'cuda capability (?P<sm>\d{1,2}\.\d)\. '
  - 'compute capability:? \(?(?:cc\) )?(?P<sm>\d{1,2}(?:\.|, )\d)\b(?! or)'
  - 'gpu 0: (?P<gpu>(?:nvidia|tesla|geforce|quadro|grid) [\w -]{2,40}?) (?:\(uuid|gpu 1|nvidia driver)'
  - 'device 0: "?(?P<gpu>(?:nvidia|tesla|geforce|quadro|grid) [\w -]{2,40}?)[",]'
  - '\| 0 (?P<gpu>[a-z][\w .-]{2,40}?) (?:on|off|wddm) \|'
  - 'driver version:? (?P<driver>[3-9]\d\d\.\d{1,3}(?:\.\d{1,3})?)'
  - 'kmd version: (?P<driver>[3-9]\d\d\.\d{1,3}(?:\.\d{1,3})?)'
  - 'but version (?P<driver>[3-9]\d\d\.\d{1,3}(?:\.\d{1,3})?) was detected'
  - 'found version (?P<driver_cuda>\d{4,5})\b'
  - 'cuda compilation tools, release (?P<cuda>\d+\.\d+)'
  - 'the cuda compiler identification is nvidia (?P<cuda>\d+\.\d+)'
  - 'cuda-(?P<cuda>\d{1,2}\.\d)/(?:bin|include|targets)'
  - 'nvidia/cuda:(?P<cuda>\d+\.\d+)'
  - 'torch(?:[ :=-]+version)?[ :=_-]+(?P<torch>[12]\.\d+\.\d+)(?:\+(?P<variant>cu\d+))?'
  - 'cuda used to build pytorch: (?P<wheel_cuda>\d+\.\d)'
  - 'torch(?P<uses_torch>[/.](?:cuda|nn|utils|accelerator)| install)'

signatures:
  - patterns: ['driver/library version mismatch', 'nvml_error_lib_rm_version_mismatch', 'nvmlerror_librmversionmismatch',
      'rm has detected an nvml/rm version mismatch', 'api mismatch: the client has the version',
      'does not match dso version']
    weight: 150
    causes:
      - &mismatch
        code: driver-library-mismatch
        message: The NVIDIA kernel module and its libraries are of different versions, as after a driver upgrade.
        remedy: Reboot the host, or reload the nvidia modules. No image is at fault.

  - patterns: ['unsupported display driver / cuda driver combination', 'cudaerrorsystemdrivermismatch',
      'cuda_error_system_driver_mismatch', 'error:? 803\b']
    weight: 100
    causes:
      - <<: *mismatch
        message: libcuda does not fit the kernel driver. Either the driver was upgraded without a reboot, or an image's compat library is in use.
        remedy: Reboot if the host's nvidia-smi fails too. Otherwise take /usr/local/cuda/compat out of LD_LIBRARY_PATH.
      - code: forward-compat-unsupported
        message: The image's compat library does not support this driver branch.
        remedy: Use an image no newer than the driver. `imagegen pick` names it.

  - patterns: ['forward compatibility was attempted', 'cudaerrorcompatnotsupportedondevice',
      'cuda_error_compat_not_supported_on_device', 'error:? 804\b', 'compatibility mode is unavailable']
    weight: 110
    causes:
      - code: forward-compat-unsupported
        message: The image is newer than the driver, so its compat library was loaded, and that refuses GeForce GPUs.
        remedy: Use an image no newer than the driver (`imagegen pick` names it), or upgrade the driver.
      - <<: *mismatch
        message: Outside a container, this error follows a driver upgrade without a reboot.

  - patterns: ['unsatisfied condition: ?cuda ?>= ?(?P<cuda>\d+\.\d+)', 'unsatisfied condition: ?(?:driver|brand|arch|cuda)',
      'requirement error: ', 'requirements not met: ']
    weight: 130
    causes:
      - code: container-requirement
        message: The image's NVIDIA_REQUIRE_CUDA does not admit this driver, so the container was not started.
        remedy: Use an image no newer than the driver (`imagegen pick` names it), or upgrade the driver. NVIDIA_DISABLE_REQUIRE only moves the failure.

  - patterns: ['could not select device driver', 'unknown or invalid runtime name: nvidia', 'unknown runtime specified nvidia',
      'unresolvable cdi devices', 'no known gpu vendor found', 'nvidia-container-(?:runtime|runtime-hook|toolkit|cli)"?:? (?:executable file not found|no such file)',
      'no runtime for "nvidia" is configured']
    weight: 130
    causes:
      - &runtime
        code: no-container-runtime
        message: The container engine has no way to attach a GPU.
        remedy: Install the NVIDIA Container Toolkit, run `nvidia-ctk runtime configure` (Docker) or `nvidia-ctk cdi generate` (Podman), and restart the engine.

  - patterns: ['found no nvidia driver', 'no cuda-capable device is detected', 'cuda_error_no_device', 'the nvidia driver was not detected', 'libcuda\.so(?:\.1)?: cannot open shared',
      'libnvidia-ml\.so(?:\.1)?: cannot open shared', 'nvml error: driver not loaded', "couldn't communicate with the nvidia driver"]
    weight: 60
    causes:
      - <<: *runtime
        message: No driver or no GPU is within reach. In a container, none was attached; an image build never has one.
        remedy: Run with --gpus all or --device nvidia.com/gpu=all. Check CUDA_VISIBLE_DEVICES. If nvidia-smi fails on the host too, install the driver.

  - patterns: ['manifest for (?P<image>\S*(?:cuda|pytorch)\S*:[\w.-]+) not found', 'manifest unknown', 'no such manifest',
      'failed to resolve (?:source metadata for|reference) "?(?P<image>[\w./-]+:[\w.-]+)"?: \S+ not found',
      'nvidia/cuda:[\w.-]+"?: not found', 'no matching manifest for', 'no match for platform in manifest']
    weight: 120
    causes:
      - code: image-not-found
        message: The tag does not exist for this platform. NVIDIA has no `latest`, spells versions in three parts, and deletes old tags.
        remedy: Use a tag that `imagegen pick` or `imagegen catalog images` names.

  - patterns: ['unsupported toolchain', 'cudaerrorunsupportedptxversion', 'cuda_error_unsupported_ptx_version',
      'unsupported \.version \d', 'error:? 222\b', 'unsupported ptx version']
    weight: 110
    causes:
      - &ptx
        code: ptx-too-new
        message: The binary has no cubin for this GPU, and its PTX is from a toolkit newer than the driver.
        remedy: Compile a cubin for the GPU's own SM (`imagegen flags`), or use a toolkit no newer than the driver.

  - patterns: ['driver on your system is too old', 'driver version is insufficient', 'cudaerrorinsufficientdriver',
      'requires a newer cuda driver', 'cudaerrorcallrequiresnewerdriver', 'api call is not supported in the installed cuda driver',
      'cuda driver is too old', 'insufficient driver', 'cuda error:? 35\b', 'cudagetdevicecount returned 35\b',
      'was built for nvidia driver release [\d.]+ or later, but']
    weight: 105
    causes:
      - code: driver-too-old
        message: The driver is older than the CUDA that the program was built with.
        remedy: Use a build for the CUDA version that nvidia-smi shows (`imagegen pick --framework NAME`), or upgrade the driver.
      - <<: *runtime
        message: A container that was started without a GPU gives the same error.
        remedy: Run with --gpus all or --device nvidia.com/gpu=all.

  - patterns: ['is supported through the nvidia \d+\.xx legacy', 'will ignore this gpu']
    weight: 130
    causes:
      - code: driver-dropped-gpu
        message: This driver no longer drives the GPU.
        remedy: Install the last branch for it, which is 470 for Kepler and 580 for Maxwell, Pascal and Volta.

  - patterns: ["unsupported gpu architecture '?(?:compute|sm)_(?P<target>\\d+[af]?)", "unsupported cuda gpu architecture:? '?(?:compute|sm)_(?P<target>\\d+[af]?)",
      "value '(?:compute|sm)_(?P<target>\\d+[af]?)' is not defined for option",
      'nvcc cannot target gpu arch (?P<target>\d+)', "unsupported \\.target 'sm_(?P<target>\\d+[af]?)"]
    weight: 115
    causes:
      - &dropped
        code: toolkit-dropped-gpu
        if_target: retired
        message: This toolkit no longer compiles for that target. CUDA 11 dropped sm_30, 12 the rest of Kepler, and 13 everything below sm_75.
        remedy: Take the target out of the list, or use an older toolkit. `imagegen catalog table` shows which.
      - &old-toolkit
        code: toolkit-too-old-for-gpu
        if_target: current
        message: This toolkit is older than the GPU that it was asked to compile for.
        remedy: Use a newer toolkit (`imagegen catalog table`), or compile for an older SM with +PTX.
      - {<<: *old-toolkit, if_target: retired, only_if_confirmed: true}

  - patterns: ['is not supported on cuda (?P<cuda>\d+\.\d+)', 'is not supported on cuda \d+\+', 'no longer supported (?:by|in|on) cuda']
    weight: 115
    causes:
      - code: toolkit-dropped-gpu
        message: This CUDA release has dropped the GPU.
        remedy: Use CUDA 12 for Maxwell, Pascal and Volta, and CUDA 11 for Kepler.

  - patterns: ['invalid value for --gpu-architectur(?P<needs_jit>e)', 'nvrtc_error_invalid_option']
    weight: 115
    causes:
      - code: toolkit-too-old-for-gpu
        message: The run-time compiler (NVRTC) that the framework brings is older than the GPU. Prebuilt kernels can work while this fails.
        remedy: Use a wheel built with a CUDA that knows the GPU (`imagegen pick --framework NAME --needs jit`).
      - &dropped-if-confirmed {code: toolkit-dropped-gpu, only_if_confirmed: true}

  - patterns: ['ptxas does not support cc', 'ptxas too old', 'which is not yet supported in this version of the container']
    weight: 110
    causes:
      - code: toolkit-too-old-for-gpu
        message: The toolkit in use is older than the GPU.
        remedy: Use a newer image or wheel. `imagegen pick` names one.

  - patterns: ['unknown cuda arch \((?P<target>\d+\.\d[af]?)', 'unknown cuda arch', 'unknown cuda architecture name']
    weight: 120
    causes:
      - code: framework-unknown-arch
        message: This PyTorch has its own list of accepted targets, and the one asked for is not on it.
        remedy: Use a newer PyTorch, or set TORCH_CUDA_ARCH_LIST to an SM that it knows, with +PTX.

  - patterns: ['the detected cuda version \((?P<cuda>\d+\.\d+)\) mismatches the version that was used to compile pytorch \((?P<wheel_cuda>\d+\.\d)(?P<uses_torch>\))',
      'mismatches the version that was used to compil(?P<needs_extensions>e)', 'does not match the version used to compile pytorch',
      'were compiled with different cuda (?:major )?versions', 'does not match the version torch was compiled with']
    weight: 120
    causes:
      - &mismatched
        code: framework-toolkit-mismatch
        message: nvcc and the framework's wheel are of different CUDA versions.
        remedy: Use a devel image of the wheel's CUDA major. `imagegen pick --framework pytorch` gives a matching pair.

  - patterns: ['libcu(?:dart|blas|blaslt|sparse|solver|fft|dnn)\.so\.[\d.]+: cannot open shared', 'libnvrtc\.so\.[\d.]+: cannot open shared',
      'undefined symbol: __nvjitlink']
    weight: 65
    causes:
      - <<: *mismatched
        message: The program wants a CUDA library of another version than the image has.
        remedy: Use a runtime image of the CUDA major in the library's name, or a build for the image's CUDA.

  - patterns: ['unsupported gnu version', 'unsupported clang version', 'is greater than the maximum required version by cuda',
      'gcc versions later than \d+ are not supported', "parameter packs not expanded with '\\.\\.\\.'"]
    weight: 120
    causes:
      - code: host-compiler-too-new
        message: The host compiler is newer than this nvcc accepts.
        remedy: Give nvcc an older one with -ccbin, or use a newer toolkit. `imagegen catalog toolkits` lists each limit.

  - patterns: ['no kernel image', 'cudaerrornokernelimagefordevice', 'cuda_error_no_binary_for_gpu', 'no binary for gpu',
      'is not compatible with the current pytorch', 'error:? 209\b', 'minimum cuda capability supported by this library',
      'pytorch no longer supports this gpu', 'was not built with cuda kernel binaries compatible', 'has no device code compatible with cuda arch',
      'cudnn_status_arch_mismatch', 'cublas_status_arch_mismatch', 'minimum required cuda capability is', 'which is of compute capability \(cc\)']
    weight: 90
    causes:
      - code: sm-not-built
        message: A binary holds no cubin for this GPU, and no PTX that reaches it.
        remedy: Rebuild with the GPU's SM (`imagegen flags`), or install a wheel that has it (`imagegen pick --framework NAME`). `imagegen inspect` names the file.
      - {code: ptx-too-new, only_if_confirmed: true}
      - *dropped-if-confirmed

  - patterns: ['invalid device function', 'cudaerrorinvaliddevicefunction', 'device kernel image is invalid', 'cuda_error_invalid_image',
      'named symbol not found']
    weight: 80
    causes:
      - code: sm-not-built
        message: The kernel was not compiled for this GPU.
        remedy: Rebuild with the GPU's SM (`imagegen flags`). `imagegen inspect` shows what the binary holds.
      - *ptx

  - patterns: ['ptx jit compilation failed', 'cuda_error_invalid_ptx', 'cudaerrorinvalidptx']
    weight: 70
    causes:
      - *ptx
      - code: sm-not-built
        message: The PTX may be for a newer SM than this GPU.
        remedy: Rebuild with the GPU's SM (`imagegen flags`).

  - patterns: ['cuda(?: runtime| driver)? ?(?:error|failure)[^|]{0,60}?operation (?:is )?not supported', 'cudaerrornotsupported', 'cuda_error_not_supported',
      'error:? 801\b', 'cuda(?:mallocasync|devicegetdefaultmempool|mempool\w+)[^|]{0,160}?not supported',
      'operation not supported[^|]{0,160}?(?:allocator\.h|cudamallocasync|mempool|\.cu\b)']
    weight: 85
    causes:
      - code: memory-pools-unsupported
        message: Most often the program called cudaMallocAsync on a GPU with no memory pools, which is Maxwell, a vGPU without unified memory, or Windows in TCC mode.
        remedy: No driver upgrade cures this. Use cudaMalloc (FasterTransformer, -DCUDA_MEMORY_POOL_DISABLED; PyTorch, PYTORCH_CUDA_ALLOC_CONF=backend:native), enable unified memory for the vGPU, or use a Pascal or newer GPU.

  - patterns: ['cudaerror_t\.cudasuccess']
    weight: 130
    causes:
      - code: known-issue
        message: CUTLASS's Python interface takes success for an error with cuda-python 11.5.
        remedy: Install 'cuda-python>=11.8,<13'.

  - patterns: ["cannot import name '(?:cuda|cudart|nvrtc)' from 'cuda'", "no module named 'cuda\\.(?:cuda|cudart|nvrtc)'"]
    weight: 130
    causes:
      - code: known-issue
        message: cuda-python 13 removed the modules cuda.cuda, cuda.cudart and cuda.nvrtc, which CUTLASS and others import.
        remedy: Install 'cuda-python>=11.8,<13'.

  - patterns: ['__hm(?:ax|in)(?:_nan)?[^|]{0,30}?has already been defined']
    weight: 130
    causes:
      - code: known-issue
        message: The project defines half-precision functions for GPUs below sm_80 that this toolkit has too. dfdx and candle both do.
        remedy: For dfdx 0.12 and 0.13, use CUDA 11.8 to 12.1, or compile for sm_80 or later. For a checkout from before 0.12, update it.

  - patterns: ['`nvidia-smi` failed']
    weight: 100
    causes:
      - code: known-issue
        message: The crate's build script asks nvidia-smi for the SM, and an image build has no GPU.
        remedy: Set CUDA_COMPUTE_CAP. dfdx also needs a stand-in for nvidia-smi, which `framework` dfdx in a matrix adds.

  - patterns: ['flashattention only supports ampere']
    weight: 130
    causes:
      - code: known-issue
        message: flash-attn 2 has no kernels for GPUs older than Ampere.
        remedy: Use flash-attn 1.0.9 on Turing, or PyTorch's scaled_dot_product_attention.

  - patterns: ['_get_cuda_arch_flags[^|]{0,200}?indexerror']
    weight: 120
    causes:
      - code: known-issue
        message: TORCH_CUDA_ARCH_LIST is not set, so PyTorch asked the GPU, and an image build has none.
        remedy: Set it to what `imagegen flags --for torch` prints.
