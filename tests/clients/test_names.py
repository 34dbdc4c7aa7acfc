import subprocess
import sys


def test_a_bare_import_reaches_every_documented_name():
    program = """
import harken_client
print(harken_client.control.control_endpoint.__name__, harken_client.curve.use_keys.__name__)
print(sum(hasattr(harken_client, name) for name in dir(harken_client)) == len(harken_client.__all__))"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["control_endpoint", "use_keys", "True"]
