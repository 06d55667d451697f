select count(*), sum(totalprice) from 'orders.parquet'
where orderkey in (select orderkey from 'lineitem.parquet' group by orderkey having sum(quantity) > 185)
