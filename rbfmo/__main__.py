from rbfmo.cli.main import main

main()
