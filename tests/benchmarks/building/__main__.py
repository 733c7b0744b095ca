from tests.benchmarks.building.study import main

if __name__ == "__main__":
    main()
