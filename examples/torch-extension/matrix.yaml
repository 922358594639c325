version: 1
repository: example-torch-extension
source: pip
requirements: requirements.txt
smoke: >-
  python -c "import torch, affine_ext;
  assert affine_ext.affine(torch.ones(4).cuda()).tolist() == [4] * 4"
matrix:
  framework: pytorch==2.14.1
  toolkit: "13.0"
  sm: [[80, 86], 90+PTX]
