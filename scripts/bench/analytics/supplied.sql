select max(s) from (select sum(quantity) s from 'supplier.parquet' join 'lineitem.parquet' using (suppkey) group by nationkey)
