select count(*), max(total) from (
  select sum(amount + coalesce(fee, 0)) total from 'payments.csv'
  where day >= date '1993-01-01' and hour(paid) >= 6 group by merchant, month(paid))
