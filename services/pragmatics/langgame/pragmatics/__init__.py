"""The pragmatics service: what did this speaker mean?"""
