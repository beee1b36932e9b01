from .api import predict as predict
from .errors import CabinsError as CabinsError
