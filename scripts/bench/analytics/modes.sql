select count(*) from (select shipmode,count(*) c from 'lineitem.parquet' group by 1) where c>0
