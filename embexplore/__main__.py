from embexplore.cli import main

main()
