from .classifier import SVC as SVC
from .regressor import SVR as SVR
from .validation import cross_val_predict as cross_val_predict
