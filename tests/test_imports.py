import graphlib

import grimp


def test_no_modules_import_each_other_even_inside_a_function():
    graph = grimp.build_graph("adaline_model", "adaline_hdl", "adaline_sim", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("adaline_model.golden") < order.index("adaline_sim.bench")
