from .classifier import SVC as SVC
from .reduced_classifier import ReducedSVC as ReducedSVC
from .regressor import SVR as SVR
from .search import GeneticSearchCV as GeneticSearchCV
from .search import GridSearchCV as GridSearchCV
from .validation import cross_val_predict as cross_val_predict
