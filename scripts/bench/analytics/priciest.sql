select sum(orderkey), sum(price) from (select * from 'lineitem.parquet' order by price desc, orderkey limit 10)
