from regulode.cli import main

main(prog_name="regulode")
