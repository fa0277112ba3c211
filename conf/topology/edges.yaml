_target_: topology/edges
edges: ???  # such as [[0, 1], [1, 0]]: from, to, counting islands from 0
