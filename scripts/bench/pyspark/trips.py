def parse(line):
    f = line.split(",")
    return int(f[1]), f[2], int(f[3]), int(f[4]), f[5]


@bench
def trips():
    rows = sc.textFile(f"{data}/trips.csv").map(parse)
    spend = rows.map(lambda t: (t[0], t[3])).reduceByKey(operator.add)
    long = rows.filter(lambda t: t[2] > 15000 and t[4] == "card").map(lambda t: (t[0], t[1]))
    by_zone = long.join(spend).values().reduceByKey(operator.add)
    return f"{by_zone.count()} {by_zone.values().sum()}"
