"""Finds the model that requests a page's JSON directly, and checks on samples that it gives the page's records."""

from pagemodel.suggest.faster._offer import Offer, faster_model
from pagemodel.suggest.faster._outline import NoOffer
from pagemodel.suggest.faster._samples import keeping_answers, may_have_an_api

__all__ = ["NoOffer", "Offer", "faster_model", "keeping_answers", "may_have_an_api"]
