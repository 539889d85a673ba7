from muntin.cli import main

main()
