import os

# An external engine set in the developer's shell would replace the one under test.
for name in [name for name in os.environ if name.startswith("DOCFLOW_OCR_")]:
    del os.environ[name]

# Without bytecode, each of the hundreds of processes that tests start would compile docflow anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# Tests talk only to their own servers, so neither they nor the services that they start may use
# this machine's proxy.
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]
