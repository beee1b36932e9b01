from .coding import CABINS as CABINS
from .coding import decode as decode
from .coding import decode_continuous as decode_continuous
from .coding import encode as encode
from .regressor import CabinRegressor as CabinRegressor
