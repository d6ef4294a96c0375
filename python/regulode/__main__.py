from regulode.cli import run

run()
