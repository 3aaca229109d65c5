from nezaket.cli.main import main

main()
