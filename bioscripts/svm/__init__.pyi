from .classifier import SVC as SVC
from .regressor import SVR as SVR
from .validation import cross_val_predict as cross_val_predict
from .reduced_classifier import ReducedSVC as ReducedSVC
from .search import GeneticSearchCV as GeneticSearchCV
from .search import GridSearchCV as GridSearchCV
