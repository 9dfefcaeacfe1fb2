import polars as pl
from surprise import SVD, Dataset, Reader

training, queries = (pl.read_parquet(f"export/{name}.parquet") for name in ("training", "queries"))
data, answers = Dataset(Reader(rating_scale=(1, 5))), []
for (fit,), asked in queries.group_by("fit"):
    rows = training.filter(fit).select("user_id", "business_id", "stars", None).rows()
    model = SVD(random_state=0).fit(data.construct_trainset(rows))
    stars = [model.predict(*pair).est for pair in asked.select("user_id", "business_id").rows()]
    answers.append(asked.select("row_id", prediction=pl.Series(stars)))
pl.concat(answers).write_csv("surprise.csv")
