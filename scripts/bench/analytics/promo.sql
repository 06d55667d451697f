select sum(case when kind like 'PROMO%' then price * (1 - discount) else 0 end) / sum(price * (1 - discount))
from 'lineitem.parquet' join 'part.parquet' using (partkey) where shipdate >= date '1995-09-01' and shipdate < date '1995-10-01'
