@bench
def wordcount():
    counts = sc.textFile(f"{data}/words.txt").flatMap(str.split).map(lambda w: (w, 1)).reduceByKey(operator.add)
    top = counts.values().top(3)
    return f"{counts.count()} {top[0]},{top[1]},{top[2]}"
