from factorscreen_api.cli.main import app

app(prog_name="factorscreen")
