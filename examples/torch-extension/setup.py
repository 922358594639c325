from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="affine-ext",
    version="1.0",
    packages=["affine_ext"],
    ext_modules=[CUDAExtension("affine_ext._kernels", ["affine.cu", "operator.cpp"])],
    cmdclass={"build_ext": BuildExtension},
)
