select max(n) from (select count(*) n from 'supplier.parquet' join 'lineitem.parquet' using (suppkey) group by nationkey, shipmode)
