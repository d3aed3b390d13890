from isoecs.cli import main

main()
