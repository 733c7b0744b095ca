from comfortd.cli import main

main()
