"""The forms that a class is saved in, CSV and JSON, to and from plain data.

`HypothesisClass.save` uses them, so nothing here knows that class. A CSV is read back before it is saved, which is why
its reader is here. The other readers are in `io`.
"""
