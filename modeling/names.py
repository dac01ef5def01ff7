"""The names of a schema as people would say them."""

import re


def spoken(name: str) -> str:
    """`pickupCity` as "pickup city", and `guest_2` as "guest 2"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", name).lower()


def spoken_domain(domain: str) -> str:
    """`RentalCars_1` as "rental cars", since SGD numbers the services of one domain."""
    return spoken(re.sub(r"_\d+$", "", domain))
