from retenu.cli import main

main()
