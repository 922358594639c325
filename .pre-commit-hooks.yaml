- id: imagegen-generate-check
  name: Dockerfiles match matrix.yaml
  entry: imagegen generate --check
  language: python
  pass_filenames: false
  # Templates, requirements and ignore files feed the Dockerfiles too, under any name.
  always_run: true
