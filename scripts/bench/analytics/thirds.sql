select sum(third) from (select list_min(max(totalprice, 3)) third from 'orders.parquet' group by custkey)
