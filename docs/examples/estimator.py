from sklearn.ensemble import HistGradientBoostingRegressor

import podium

PREDICTORS = {"hist": podium.Estimator(HistGradientBoostingRegressor())}
