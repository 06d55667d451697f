select sum(partkey + suppkey + quantity + discount + tax + year(shipdate)), sum(length(note || shipmode || returnflag || linestatus))
from (select * from 'lineitem.parquet' order by price desc, orderkey desc limit 100)
