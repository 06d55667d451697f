select max(n) from (select count(*) n from 'lineitem.parquet' group by lower(shipmode))
