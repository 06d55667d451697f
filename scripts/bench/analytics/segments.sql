select max(total) from (
  select sum(totalprice) total from 'orders.parquet' join 'customer.parquet' using (custkey) group by segment, priority)
