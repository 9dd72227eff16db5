import os

# An external engine set in the developer's shell would replace the one under test.
for name in [name for name in os.environ if name.startswith("DOCFLOW_OCR_")]:
    del os.environ[name]
