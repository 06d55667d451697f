select max(s) from (select sum(price) s from 'lineitem.parquet' group by suppkey)
