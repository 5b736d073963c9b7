"""What a travel agent must return before anything is booked."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Traveller(BaseModel):
    name: str = Field(min_length=1)
    age: int = Field(ge=0, le=120)


class Booking(BaseModel):
    """A booking has travellers, a price that we can charge, and dates in order."""

    model_config = ConfigDict(extra="forbid")

    travellers: list[Traveller] = Field(min_length=1)
    departs: date
    returns: date
    price: float = Field(gt=0)
    currency: Literal["EUR", "GBP", "USD"]

    @model_validator(mode="after")
    def dates_in_order(self):
        if self.returns < self.departs:
            raise ValueError("the return is before the departure")
        return self
