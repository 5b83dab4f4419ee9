from renderjournal.cli.main import run

run()
