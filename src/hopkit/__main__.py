from hopkit.cli.main import main

main()
