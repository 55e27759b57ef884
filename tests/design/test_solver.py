from explorer.analysis.study import finish
from explorer.design.solver import Program


def test_an_integer_program_has_the_same_time_on_each_reuse():
    program = Program()
    count = program.variable(10, whole=True)
    program.require([(count, 2)], least=5)
    for _ in range(3):
        assert finish(program.minimise([(count, 1)], 7.5)).cost == 3
        assert program._solver._highs.getOptions().time_limit == 7.5
